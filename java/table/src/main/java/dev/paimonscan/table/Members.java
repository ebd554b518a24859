package dev.paimonscan.table;

import dev.paimonscan.ScanException.Unsupported;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Reaches the members of Paimon's classes that are private, or that differ between releases. */
final class Members {
  private Members() {}

  /** Calls a public method that takes no argument. */
  static Object call(Object target, String name) {
    try {
      return invoke(target.getClass().getMethod(name), target);
    } catch (NoSuchMethodException e) {
      throw new Unsupported(target.getClass().getName() + " has no method " + name);
    }
  }

  static Object callWith(Object target, String name, Class<?> type, Object argument) {
    try {
      return invoke(target.getClass().getMethod(name, type), target, argument);
    } catch (NoSuchMethodException e) {
      throw new Unsupported(target.getClass().getName() + " has no method " + name);
    }
  }

  /** As {@link #call}, but {@code absent} in a release that lacks the method. */
  static Object callOr(Object target, String name, Object absent) {
    try {
      return invoke(target.getClass().getMethod(name), target);
    } catch (NoSuchMethodException e) {
      return absent;
    }
  }

  /** Throws what the method throws. */
  static Object invoke(Method method, Object target, Object... args) {
    try {
      method.setAccessible(true);
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error) {
        throw (Error) e.getCause();
      }
      throw e.getCause() instanceof RuntimeException
          ? (RuntimeException) e.getCause()
          : new RuntimeException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new Unsupported(method + " cannot be called");
    }
  }

  /**
   * The first field of {@code target} that is declared as a {@code type} and is set, or {@code
   * null}.
   */
  static <T> T fieldOfType(Object target, Class<T> type) {
    for (Class<?> owner = target.getClass(); owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && type.isAssignableFrom(field.getType())) {
          Object value = read(field, target);
          if (value != null) {
            return type.cast(value);
          }
        }
      }
    }
    return null;
  }

  /** A field that {@code owner} declares, or {@code absent} in a release that lacks it. */
  static Object fieldOr(Object target, Class<?> owner, String name, Object absent) {
    try {
      return read(owner.getDeclaredField(name), target);
    } catch (NoSuchFieldException e) {
      return absent;
    }
  }

  private static Object read(Field field, Object target) {
    try {
      field.setAccessible(true);
      return field.get(target);
    } catch (IllegalAccessException e) {
      throw new Unsupported(field + " cannot be read");
    }
  }
}
