// A host that opens the library privately, and then starts a JVM whose jar holds another copy: both see one registry.
// Its arguments are the library and the facade's class path.

#include <dlfcn.h>
#include <jni.h>

#include "checks.h"

#define FIND(name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))

int main(int argc, char** argv) {
  CHECK(argc == 3);
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  CHECK(library);
  std::string json = file("descriptor.json"), class_path = std::string("-Djava.class.path=") + argv[2];
  PaimonScanHandle descriptor;
  OK(FIND(paimon_scan_parse)(json.c_str(), &descriptor, &error));

  JavaVM* jvm;
  JNIEnv* env;
  JavaVMOption option{class_path.data(), nullptr};
  JavaVMInitArgs settings{JNI_VERSION_1_8, 1, &option, JNI_FALSE};
  CHECK(JNI_CreateJavaVM(&jvm, reinterpret_cast<void**>(&env), &settings) == JNI_OK);
  jclass type = env->FindClass("dev/paimonscan/Descriptor");
  CHECK(type);
  jmethodID parse = env->GetStaticMethodID(type, "parse", "(Ljava/lang/String;)Ldev/paimonscan/Descriptor;");
  env->CallStaticObjectMethod(type, parse, env->NewStringUTF(json.c_str()));
  if (env->ExceptionCheck()) env->ExceptionDescribe();
  CHECK(FIND(paimon_scan_open_handles)() == 2);

  // The library and its handles outlast the JVM.
  CHECK(jvm->DestroyJavaVM() == JNI_OK);
  OK(FIND(paimon_scan_close)(descriptor, &error));
}
