package dev.paimonscan.spark;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import scala.Product;

/** Reaches what Paimon keeps private, and copies Scala classes whose shape differs by release. */
final class Reflection {
  private Reflection() {}

  static Object get(Object target, Class<?> owner, String name) {
    try {
      return field(owner, name).get(target);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
  }

  static void set(Object target, Class<?> owner, String name, Object value) {
    try {
      field(owner, name).set(target, value);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
  }

  static Object call(Object target, Class<?> owner, String name, Class<?>[] types, Object... args) {
    try {
      Method method = owner.getDeclaredMethod(name, types);
      method.setAccessible(true);
      return method.invoke(target, args);
    } catch (InvocationTargetException thrown) {
      Throwable cause = thrown.getCause();
      throw cause instanceof RuntimeException ? (RuntimeException) cause : mismatch(cause);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
  }

  /** A copy of a case class with another value in one place. */
  static Object copy(Product original, int place, Object value) {
    Object[] values = new Object[original.productArity()];
    for (int i = 0; i < values.length; i++) {
      values[i] = i == place ? value : original.productElement(i);
    }
    for (Method method : original.getClass().getMethods()) {
      if (method.getName().equals("copy") && method.getParameterCount() == values.length) {
        return call(original, original.getClass(), "copy", method.getParameterTypes(), values);
      }
    }
    throw mismatch(new NoSuchMethodException(original.getClass().getName() + ".copy"));
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static IllegalStateException mismatch(Throwable cause) {
    return new IllegalStateException(
        "This paimon-scan jar was built for another release of Spark or Paimon: " + cause, cause);
  }
}
