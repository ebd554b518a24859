// A C++ backend with a JVM inside. It gives its Paimon scanner a parent-first classloader, takes the batches by
// address, and prints the rows. Columns may be INT, BIGINT or STRING.
//
//   backend JAR_OR_CLASS_FOLDER... -- TASK...
//
// A task is a file of key=value lines, as Planner.java writes it.

#include <jni.h>
#include <paimon_scan.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Column = std::vector<std::optional<std::string>>;
// Stands for the backend's own batch of columns.
using Block = std::vector<Column>;

// Owns an ArrowSchema or an ArrowArray.
template <typename T>
struct Owned : T {
  Owned() : T{} {}
  Owned(const Owned&) = delete;
  ~Owned() {
    if (this->release) this->release(this);
  }
  jlong address() { return reinterpret_cast<jlong>(static_cast<T*>(this)); }
};

// Offsets are 0 at every depth, so `row` indexes the buffers.
std::optional<std::string> value_at(const ArrowSchema& field, const ArrowArray& array, int64_t row) {
  auto valid = static_cast<const uint8_t*>(array.buffers[0]);
  if (valid && !(valid[row / 8] >> row % 8 & 1)) return std::nullopt;
  std::string format = field.format;
  auto ints = static_cast<const int32_t*>(array.buffers[1]);
  if (format == "i") return std::to_string(ints[row]);
  if (format == "l") return std::to_string(static_cast<const int64_t*>(array.buffers[1])[row]);
  if (format != "u") throw std::runtime_error(std::string("this example does not print the type of ") + field.name);
  auto bytes = static_cast<const char*>(array.buffers[2]);
  return std::string(bytes + ints[row], bytes + ints[row + 1]);
}

// With Arrow C++, this is arrow::ImportRecordBatch.
Block import_batch(const ArrowSchema& schema, const ArrowArray& batch) {
  Block block(batch.n_children);
  for (int64_t column = 0; column < batch.n_children; column++) {
    for (int64_t row = 0; row < batch.length; row++) {
      block[column].push_back(value_at(*schema.children[column], *batch.children[column], row));
    }
  }
  return block;
}

// PaimonScanner.append
void JNICALL append(JNIEnv* env, jclass, jlong address, jint column, jbyteArray text) {
  Block& block = *reinterpret_cast<Block*>(address);
  block.resize(std::max<size_t>(block.size(), column + 1));
  auto& value = block[column].emplace_back();
  if (text) {
    value.emplace(env->GetArrayLength(text), '\0');
    env->GetByteArrayRegion(text, 0, value->size(), reinterpret_cast<jbyte*>(value->data()));
  }
}

void print(const Block& block) {
  for (size_t row = 0; !block.empty() && row < block[0].size(); row++) {
    for (const Column& column : block) {
      std::cout << column[row].value_or("NULL") << (&column == &block.back() ? '\n' : '\t');
    }
  }
}

// Calls Java by name, and turns its exceptions into C++'s.
struct Java {
  JNIEnv* env;

  template <typename T>
  T checked(T result) {
    if (!env->ExceptionCheck()) return result;
    env->ExceptionDescribe();
    throw std::runtime_error("a Java call failed");
  }
  jclass type(const char* name) { return checked(env->FindClass(name)); }
  jstring text(const std::string& ascii) { return checked(env->NewStringUTF(ascii.c_str())); }
  jmethodID method(jobject object, const char* name, const char* signature) {
    return checked(env->GetMethodID(env->GetObjectClass(object), name, signature));
  }
  template <typename... Arguments>
  jobject make(jclass type, const char* signature, Arguments... arguments) {
    return checked(env->NewObject(type, checked(env->GetMethodID(type, "<init>", signature)), arguments...));
  }
  template <typename... Arguments>
  jobject call(jobject object, const char* name, const char* signature, Arguments... arguments) {
    return checked(env->CallObjectMethod(object, method(object, name, signature), arguments...));
  }
  template <typename... Arguments>
  void run(jobject object, const char* name, const char* signature, Arguments... arguments) {
    env->CallVoidMethod(object, method(object, name, signature), arguments...);
    checked(0);
  }
  bool fill(jobject object, jmethodID method, jlong address) {
    return checked(env->CallBooleanMethod(object, method, address));
  }
};

// A URLClassLoader asks its parent first. The JVM's own class path holds none of these jars.
jclass load_scanner(Java& java, const std::vector<std::string>& paths) {
  jobjectArray urls = java.checked(java.env->NewObjectArray(paths.size(), java.type("java/net/URL"), nullptr));
  for (size_t i = 0; i < paths.size(); i++) {
    jobject file = java.make(java.type("java/io/File"), "(Ljava/lang/String;)V", java.text(paths[i]));
    jobject url = java.call(java.call(file, "toURI", "()Ljava/net/URI;"), "toURL", "()Ljava/net/URL;");
    java.env->SetObjectArrayElement(urls, i, url);
  }
  jobject loader = java.make(java.type("java/net/URLClassLoader"), "([Ljava/net/URL;)V", urls);

  // Paimon looks for some of its plug-ins in the thread's classloader.
  jclass threads = java.type("java/lang/Thread");
  jmethodID current = java.checked(java.env->GetStaticMethodID(threads, "currentThread", "()Ljava/lang/Thread;"));
  jobject thread = java.checked(java.env->CallStaticObjectMethod(threads, current));
  java.run(thread, "setContextClassLoader", "(Ljava/lang/ClassLoader;)V", loader);

  auto scanner = static_cast<jclass>(
      java.call(loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", java.text("PaimonScanner")));
  JNINativeMethod native{const_cast<char*>("append"), const_cast<char*>("(JI[B)V"), reinterpret_cast<void*>(append)};
  java.checked(java.env->RegisterNatives(scanner, &native, 1));
  return scanner;
}

jobject read_parameters(Java& java, const std::string& task) {
  std::ifstream lines(task);
  if (!lines) throw std::runtime_error(task + " cannot be read");
  jobject parameters = java.make(java.type("java/util/HashMap"), "()V");
  for (std::string key, value; std::getline(lines, key, '=') && std::getline(lines, value);) {
    java.call(parameters, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", java.text(key),
              java.text(value));
  }
  return parameters;
}

void read_split(Java& java, jobject scanner) {
  Owned<ArrowSchema> schema;
  bool is_native = java.fill(scanner, java.method(scanner, "open", "(J)Z"), schema.address());
  jmethodID next = java.method(scanner, "next", "(J)Z");
  for (;;) {
    Owned<ArrowArray> batch;
    Block block;
    if (!java.fill(scanner, next, is_native ? batch.address() : reinterpret_cast<jlong>(&block))) break;
    print(is_native ? import_batch(schema, batch) : block);
  }
}

void run_task(Java& java, jclass scanner_type, const std::string& task) {
  java.checked(java.env->PushLocalFrame(64));
  jobject scanner = java.make(scanner_type, "(Ljava/util/Map;)V", read_parameters(java, task));
  try {
    read_split(java, scanner);
  } catch (...) {
    java.run(scanner, "close", "()V");
    throw;
  }
  java.run(scanner, "close", "()V");
  java.env->PopLocalFrame(nullptr);
}

// The jars find the library that this program has linked, so these settings cover their scans too.
void configure_library() {
  paimon_scan_set_memory_limit(size_t{1} << 30);
  auto log = [](void*, PaimonScanLevel, const char* message) { std::cerr << std::string(message) + '\n'; };
  paimon_scan_set_logger(PAIMON_SCAN_LOG_DEBUG, log, nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  auto divider = std::find(arguments.begin(), arguments.end(), "--");
  if (divider == arguments.end()) throw std::runtime_error("usage: backend JAR_OR_CLASS_FOLDER... -- TASK...");
  configure_library();

  // The JVM takes its flags from JAVA_TOOL_OPTIONS.
  JavaVM* jvm;
  Java java{};
  JavaVMInitArgs settings{JNI_VERSION_1_8, 0, nullptr, JNI_FALSE};
  if (JNI_CreateJavaVM(&jvm, reinterpret_cast<void**>(&java.env), &settings) != JNI_OK) {
    throw std::runtime_error("the JVM did not start");
  }
  java.checked(java.env->EnsureLocalCapacity(64 + 16 * argc));
  jclass scanner_type = load_scanner(java, {arguments.begin(), divider});
  std::for_each(divider + 1, arguments.end(), [&](const std::string& task) { run_task(java, scanner_type, task); });
  return jvm->DestroyJavaVM();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
