package dev.paimonscan.verifier;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The packaged jars read a primary-key table that Paimon Java wrote, in JVMs of their own. */
final class RealScan {
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
  private static final String TABLE = "native/cli/tests/data/warehouse/shop.db/orders";

  private RealScan() {}

  /** The command line plans, and the core jar reads with nothing else on the class path. */
  static void facade(Dist dist, Path checkout, Faults faults) throws IOException {
    Path core = dist.coreJar();
    Path probe = checkout.resolve("packaging/verifier/probes/FacadeScan.java");
    Path plan = dist.scratch.resolve("plan");
    Path program = dist.root.resolve("bin/paimon-scan");
    expect(
        dist.name(core),
        faults,
        () -> {
          Command.run(program, "plan", checkout.resolve(TABLE), "--columns=id", "--output", plan);
          Command.jdk("javac", "-proc:none", "-cp", core, "-d", dist.scratch, probe);
          return java(core + ":" + dist.scratch, "FacadeScan", plan);
        },
        "read [1, 3, 4]");
  }

  /** The table jar plans with Paimon, and the core and Arrow jars read in a JVM without it. */
  static void adapters(Dist dist, Path checkout, Faults faults) {
    String classPath = dist.root + "/jars/*:" + dist.root + "/tools/*";
    expect(
        "jars",
        faults,
        () -> java(classPath, "dev.paimonscan.tools.Main", "sample", checkout.resolve(TABLE)),
        "read 3 rows",
        "-11.25",
        "30.00",
        "40.00");
  }

  private static String java(String classPath, Object... arguments) throws IOException {
    Object[] flags = {JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath};
    return Command.run(Stream.concat(Stream.of(flags), Stream.of(arguments)).toArray());
  }

  private static void expect(String name, Faults faults, Callable<String> scan, String... wanted) {
    String remedy = "mend any other fault first; else run tests/run to find the cause";
    try {
      String output = scan.call();
      if (!Stream.of(wanted).allMatch(output::contains)) {
        faults.add(name, "a scan gave wrong rows: " + output.strip(), remedy);
      }
    } catch (Exception failure) {
      faults.add(name, "a scan failed: " + failure.getMessage(), remedy);
    }
  }
}
