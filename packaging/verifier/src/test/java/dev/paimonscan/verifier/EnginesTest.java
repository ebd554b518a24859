package dev.paimonscan.verifier;

import static dev.paimonscan.verifier.DistCopy.bytes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaks the jar of a made-up engine, whose host has the interface {@code host.Factory}. */
class EnginesTest {
  private static final String JAR = "engines/engine.jar";
  private static final String SERVICE = Jar.SERVICES + "host.Factory";
  private static final String PROVIDER = "public class Ours implements host.Factory {}";
  private static final String MANIFEST = "META-INF/MANIFEST.MF";
  private DistCopy dist;
  private Path hostClasses;

  @BeforeEach
  void makeEngine(@TempDir Path folder) throws IOException {
    dist = new DistCopy(folder);
    hostClasses = dist.compile("Factory", "package host; public interface Factory {}", "");
    copyClass(hostClasses, "host/Factory.class", "host.jar");
    dist.host.add(dist.root.resolve("host.jar"));
    provide(PROVIDER, JAR);
    dist.put(JAR, SERVICE, bytes("# A comment\r\n engine.Ours # another\r\n"));
    dist.assertSound("services");
  }

  private void provide(String source, String jar) throws IOException {
    copyClass(
        dist.compile("Ours", "package engine; " + source, hostClasses), "engine/Ours.class", jar);
  }

  private void copyClass(Path classes, String name, String jar) throws IOException {
    dist.put(jar, name, Files.readAllBytes(classes.resolve(name)));
  }

  @Test
  void theOnlyServiceFileIsMissing() throws IOException {
    dist.put(JAR, SERVICE, null);
    dist.assertFaults("services", "has no service file\n  Remedy: add it under META-INF/services/");
    dist.put(JAR, MANIFEST, bytes(Services.REQUIRED + ": \n"));
    dist.assertSound("services");
  }

  @Test
  void oneOfTwoServiceFilesIsMissing() throws IOException {
    dist.put(JAR, MANIFEST, bytes(Services.REQUIRED + ": host.Factory host.Catalog\n"));
    dist.assertFaults("services", "lacks the service file of: host.Catalog\n");
  }

  @Test
  void theServiceFileNamesNothingOrAClassThatIsMissing() throws IOException {
    dist.put(JAR, SERVICE, bytes("# engine.Ours\n"));
    dist.assertFaults("services", "names no provider");
    dist.put(JAR, SERVICE, bytes("engine.Ours\nengine.Gone"));
    dist.assertFaults("services", "ClassNotFoundException: engine.Gone");
  }

  @Test
  void theHostLacksTheInterface() throws IOException {
    dist.host.clear();
    dist.assertFaults("services", "name the engine's jars with --host");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "public class Ours extends Base implements host.Factory {} class Base {}",
        "public class Ours implements host.Factory { void f(Part p) {} } class Part {}",
        "public class Ours implements host.Factory { Ours() {} }"
      })
  void theProviderDoesNotLink(String source) throws IOException {
    provide(source, JAR);
    dist.assertFaults("services", "engine.Ours of host.Factory does not link");
  }

  @Test
  void theProviderDoesNotImplementTheInterface() throws IOException {
    provide("public class Ours {}", JAR);
    dist.assertFaults("services", "no public class that implements it");
  }

  @Test
  void theProviderIsInAnotherJar() throws IOException {
    dist.put(JAR, "engine/Ours.class", null);
    provide(PROVIDER, "host.jar");
    dist.assertFaults("services", "is not in this jar");
  }

  @Test
  void theJarBringsItsOwnCopyOfTheInterface() throws IOException {
    copyClass(hostClasses, "host/Factory.class", JAR);
    dist.assertFaults("services", "second copy of the host's interface", "in another classloader");
  }
}
