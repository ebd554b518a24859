package dev.paimonscan.verifier;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * Each jar in engines/ has its service files, and each provider links beside its interface, in a
 * parent-first child of the loader that holds the engine.
 */
final class Services {
  /** The manifest's list of the services that a jar must provide; empty if it needs none. */
  static final String REQUIRED = "Required-Services";

  private final String name;
  private final Jar jar;
  private final ClassLoader loader;
  private final Faults faults;

  private Services(String name, Jar jar, ClassLoader loader, Faults faults) {
    this.name = name;
    this.jar = jar;
    this.loader = loader;
    this.faults = faults;
  }

  static void check(Dist dist, Path checkout, List<Path> hostJars, Faults faults)
      throws IOException {
    for (Path file : dist.files("engines", ".jar")) {
      faults.attempt(
          dist.name(file),
          () -> {
            List<Path> host = new ArrayList<>(hostJars);
            host.addAll(compiledAgainst(checkout, file));
            host.addAll(dist.files("tools", ".jar"));
            checkIn(dist, file, host, faults);
          });
    }
  }

  /** The engine's own jars, if this checkout has built a jar of that name. */
  private static List<Path> compiledAgainst(Path checkout, Path file) throws IOException {
    String module =
        file.getFileName().toString().replaceAll("^paimon-scan-(\\w+)-([\\d.]+)-.*", "$1/$2");
    Path list = checkout.resolve("java/" + module + "/target/host.classpath");
    return Files.isRegularFile(list)
        ? Text.all("([^:\\n]+)", Files.readString(list)).stream().map(Path::of).toList()
        : List.of();
  }

  private static void checkIn(Dist dist, Path file, List<Path> host, Faults faults)
      throws IOException {
    List<Path> ours = new ArrayList<>(List.of(file));
    ours.addAll(dist.files("jars", ".jar"));
    try (URLClassLoader parent = loader(host, ClassLoader.getPlatformClassLoader());
        URLClassLoader child = loader(ours, parent);
        Jar jar = new Jar(file)) {
      new Services(dist.name(file), jar, child, faults).checkJar();
    }
  }

  private void checkJar() throws IOException {
    List<String> services =
        jar.names(Jar.SERVICES + "[^/]+").stream()
            .map(entry -> entry.substring(Jar.SERVICES.length()))
            .toList();
    String required = required();
    String remedy = "add it under " + Jar.SERVICES + ", and merge service files when shading";
    if (required == null && services.isEmpty()) {
      faults.add(
          name, "has no service file", remedy + "; or give its manifest an empty " + REQUIRED);
    } else if (required != null) {
      List<String> missing = new ArrayList<>(Text.all("(\\S+)", required));
      missing.removeAll(services);
      faults.addNames(name, "lacks the service file of", missing, remedy);
    }
    for (String service : services) {
      faults.attempt(name, () -> checkService(service));
    }
  }

  private String required() throws IOException {
    if (!jar.has(JarFile.MANIFEST_NAME)) {
      return null;
    }
    try (InputStream in = jar.open(JarFile.MANIFEST_NAME)) {
      return new Manifest(in).getMainAttributes().getValue(REQUIRED);
    }
  }

  private void checkService(String service) throws IOException {
    List<String> providers = Text.all("^[ \\t]*([^#\\s]+)", jar.text(Jar.SERVICES + service));
    if (providers.isEmpty()) {
      faults.add(name, "names no provider of " + service, "name its class in the service file");
    }
    Class<?> type;
    try {
      type = Class.forName(service, false, loader);
    } catch (ClassNotFoundException | LinkageError failure) {
      faults.add(
          name,
          "the interface " + service + " does not load: " + failure,
          "name the engine's jars with --host, or correct the name of the service file");
      return;
    }
    if (holds(service) && type.getClassLoader() != loader) {
      faults.add(
          name,
          "holds a second copy of the host's interface " + service,
          "give its dependency the scope \"provided\"");
    }
    providers.forEach(provider -> checkProvider(type, provider));
  }

  private void checkProvider(Class<?> service, String provider) {
    String subject = "the provider " + provider + " of " + service.getName();
    try {
      Class<?> type = Class.forName(provider, false, loader);
      if (holds(service.getName()) && type.getClassLoader() != service.getClassLoader()) {
        faults.add(
            name,
            subject + " is in another classloader than its interface",
            "put the interface and its providers in one jar");
      } else if (!holds(provider)) {
        faults.add(
            name,
            subject + " is not in this jar",
            "keep a service file in the jar of its providers");
      } else if (!service.isAssignableFrom(type) || !isPublicAndConcrete(type)) {
        faults.add(
            name,
            subject + " is no public class that implements it",
            "correct the class or the service file");
      } else {
        // Reflection makes the JVM link the class and load the types in its signatures.
        type.getConstructor();
        type.getDeclaredMethods();
        type.getDeclaredFields();
      }
    } catch (ReflectiveOperationException | LinkageError failure) {
      faults.add(
          name,
          subject + " does not link: " + failure,
          "ship it with the classes that it needs and a public constructor; name the engine's jars with --host");
    }
  }

  private static boolean isPublicAndConcrete(Class<?> type) {
    return Modifier.isPublic(type.getModifiers()) && !Modifier.isAbstract(type.getModifiers());
  }

  private boolean holds(String className) {
    return jar.has(className.replace('.', '/') + ".class");
  }

  private static URLClassLoader loader(List<Path> jars, ClassLoader parent) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path file : jars) {
      urls.add(file.toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), parent);
  }
}
