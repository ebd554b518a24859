package dev.paimonscan.verifier;

import dev.paimonscan.verifier.Dist.Artifact;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Each native file loads on the machines that it is meant for, and only once in a process. */
final class Linking {
  private static final int[] GLIBC = {2, 17};
  private static final String GLIBC_PARTS = "lib(c|m|dl|rt|pthread|util)\\.so\\.\\d|ld-linux-.*";

  private Linking() {}

  static void check(Dist dist, Faults faults) throws IOException {
    String soname = Dist.LIBRARY + "." + dist.version();
    for (Artifact library : dist.libraries(faults)) {
      faults.attempt(library, () -> library(dist, library, soname, faults));
    }
    for (Artifact folder : dist.installations(faults)) {
      Artifact program = folder.child("bin/paimon-scan");
      faults.attempt(program, () -> dependencies(dist, program, read(program, faults), faults));
    }
    for (Artifact shim : dist.packed(Dist.SHIM)) {
      faults.attempt(shim, () -> shim(shim, soname, faults));
    }
  }

  private static void library(Dist dist, Artifact library, String soname, Faults faults)
      throws IOException {
    Elf elf = read(library, faults);
    dependencies(dist, library, elf, faults);
    if (!elf.soname().equals(soname)) {
      faults.add(
          library,
          "its SONAME is " + elf.soname() + ", not " + soname,
          "link it with the flags of build.rs, from the same version as the jars");
    }
    if (!elf.staysLoaded()) {
      faults.add(
          library,
          "can be unloaded while its threads run",
          "link it with -z nodelete, as build.rs does");
    }
  }

  private static void shim(Artifact shim, String soname, Faults faults) throws IOException {
    List<String> needed = read(shim, faults).needed();
    if (!needed.stream()
        .filter(name -> !name.matches(GLIBC_PARTS))
        .toList()
        .equals(List.of(soname))) {
      faults.add(
          shim,
          "needs " + needed + ", not " + soname + ", so classloaders would not share the library",
          "link it to the library with --no-as-needed, as packaging/natives does");
    }
  }

  private static Elf read(Artifact file, Faults faults) throws IOException {
    Elf elf = Elf.read(file.path());
    if (!elf.architecture().equals(file.architecture())) {
      faults.add(
          file,
          "is built for " + elf.architecture() + ", not " + file.architecture(),
          "build it for " + file.architecture() + ", or verify on the machine that it is for");
    }
    if (elf.executableStack()) {
      faults.add(
          file,
          "asks for an executable stack, which removes the JVM's stack guards",
          "link it with -z noexecstack");
    }
    return elf;
  }

  private static void dependencies(Dist dist, Artifact file, Elf elf, Faults faults) {
    // A release carries its own unwinder.
    String allowed = GLIBC_PARTS + (dist.release ? "" : "|libgcc_s\\.so\\.1");
    faults.addNames(
        file,
        "needs libraries that a host may lack",
        elf.needed().stream().filter(name -> !name.matches(allowed)).toList(),
        "link them statically, or drop the crate that brings them");
    if (dist.release) {
      faults.addNames(
          file,
          "needs a glibc newer than 2.17",
          elf.glibcVersions().stream().filter(Linking::isTooNew).distinct().toList(),
          "build it with packaging/build --release-targets");
    }
  }

  /** Names such as ABI_DT_RELR are newer than any numbered version that we accept. */
  private static boolean isTooNew(String version) {
    if (!version.matches("[\\d.]+")) {
      return true;
    }
    int[] numbers = Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
    return Arrays.compare(numbers, GLIBC) > 0;
  }
}
