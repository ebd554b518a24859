package dev.paimonscan.verifier;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the checks found. */
final class Faults {
  static final String REBUILD = "run packaging/build again, and change nothing in its output";
  private static final int MOST_NAMES = 8;

  record Fault(String artifact, String problem, String remedy) {
    @Override
    public String toString() {
      return "FAULT " + artifact + ": " + problem + "\n  Remedy: " + remedy;
    }
  }

  interface Step {
    void run() throws Exception;
  }

  private final Set<Fault> found = new LinkedHashSet<>();

  void add(Object artifact, String problem, String remedy) {
    found.add(new Fault(artifact.toString(), problem, remedy));
  }

  /** Adds one fault for all the names, if there are any. */
  void addNames(Object artifact, String problem, Collection<String> names, String remedy) {
    if (!names.isEmpty()) {
      String first = String.join(", ", names.stream().sorted().limit(MOST_NAMES).toList());
      int rest = names.size() - MOST_NAMES;
      add(artifact, problem + ": " + first + (rest > 0 ? " and " + rest + " more" : ""), remedy);
    }
  }

  /** A step that cannot finish is a fault, and does not stop the steps after it. */
  void attempt(Object artifact, Step step) {
    try {
      step.run();
    } catch (Exception | LinkageError failure) {
      add(artifact, "cannot be checked: " + failure, REBUILD);
    }
  }

  List<Fault> list() {
    return List.copyOf(found);
  }
}
