package dev.paimonscan.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;

/**
 * An engine that loads the core in many classloaders, as plug-ins do, and prints what it sees. Its
 * arguments are the core's jar and a descriptor's file. It returns with descriptors still open.
 */
final class PluginHost {
  private final URL[] core;
  private final String descriptor;
  private final List<WeakReference<ClassLoader>> used = new ArrayList<>();

  private PluginHost(String[] arguments) throws Exception {
    core = new URL[] {Paths.get(arguments[0]).toUri().toURL()};
    descriptor = new String(Files.readAllBytes(Paths.get(arguments[1])), UTF_8);
  }

  public static void main(String[] arguments) throws Exception {
    PluginHost host = new PluginHost(arguments);
    if (host.race()) {
      host.nest();
      host.collectAndLoadAgain();
    }
  }

  /** Returns false if the library did not load. */
  private boolean race() throws Exception {
    List<ClassLoader> loaders = new ArrayList<>();
    List<FutureTask<Object>> racers = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      ClassLoader loader = new URLClassLoader(core, null);
      loaders.add(loader);
      used.add(new WeakReference<>(loader));
      racers.add(new FutureTask<>(() -> parse(loader, descriptor)));
    }
    racers.forEach(racer -> new Thread(racer).start());
    for (FutureTask<Object> racer : racers) {
      if (racer.get() instanceof Throwable) {
        System.out.println(racer.get());
        System.out.println(parse(loaders.get(racers.indexOf(racer)), descriptor));
        return false;
      }
    }
    Set<Object> handles = new HashSet<>();
    Set<String> failures = new HashSet<>();
    for (ClassLoader loader : loaders) {
      handles.add(openHandles(loader));
      Class<?> failure = parse(loader, "{").getClass();
      failures.add(failure.getClassLoader() == loader ? failure.getSimpleName() : "foreign");
    }
    System.out.println("handles " + handles);
    System.out.println("failures " + String.join(",", failures));
    // Only the library has code; a shim has none, or a page of it.
    System.out.println(
        "libraries "
            + Files.readAllLines(Paths.get("/proc/self/maps")).stream()
                .filter(line -> line.matches(".* r-xp .*/(paimon-scan-\\d+|installed)\\.so.*"))
                .map(line -> line.split("[- ]"))
                .filter(at -> Long.parseLong(at[1], 16) - Long.parseLong(at[0], 16) > 1 << 20)
                .count());
    return true;
  }

  /** Under a parent that has the core: a child that asks it first, and one that does not. */
  private void nest() throws Exception {
    ClassLoader parent = new URLClassLoader(core, null);
    List<Object> kept = new ArrayList<>();
    List<String> seen = new ArrayList<>();
    for (ClassLoader loader :
        Arrays.asList(new ChildFirst(core, parent), new URLClassLoader(core, parent), parent)) {
      used.add(new WeakReference<>(loader));
      Object parsed = parse(loader, descriptor);
      // Kept, or the next parse through the same classes could free it.
      kept.add(parsed);
      seen.add(
          (parsed.getClass().getClassLoader() == parent ? "parent's " : "own ")
              + openHandles(loader));
    }
    kept.clear();
    System.out.println("nested " + seen);
  }

  private void collectAndLoadAgain() throws Exception {
    for (int round = 0; round < 1000 && !used.isEmpty(); round++) {
      System.gc();
      Thread.sleep(10);
      used.removeIf(loader -> loader.get() == null);
    }
    System.out.println("loaders left " + used.size());
    ClassLoader later = new URLClassLoader(core, null);
    parse(later, descriptor);
    System.out.println("later " + openHandles(later));
  }

  /** The descriptor, or what was thrown. */
  private static Object parse(ClassLoader loader, String json) throws Exception {
    try {
      Class<?> type = loader.loadClass("dev.paimonscan.Descriptor");
      return type.getMethod("parse", String.class).invoke(null, json);
    } catch (InvocationTargetException thrown) {
      return thrown.getCause();
    }
  }

  private static Object openHandles(ClassLoader loader) throws Exception {
    return loader.loadClass("dev.paimonscan.internal.Native").getMethod("openHandles").invoke(null);
  }

  private static final class ChildFirst extends URLClassLoader {
    ChildFirst(URL[] urls, ClassLoader parent) {
      super(urls, parent);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("dev.paimonscan.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
