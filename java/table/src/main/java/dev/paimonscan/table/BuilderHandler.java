package dev.paimonscan.table;

import dev.paimonscan.ScanException.Unsupported;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.source.TableScan;

/**
 * Stands behind our {@code ReadBuilder}, which is a proxy because that interface names other
 * classes in each release.
 */
final class BuilderHandler implements InvocationHandler, Serializable {
  private static final long serialVersionUID = 1L;

  final Table table;
  final Query query = new Query();

  /** Gets every call, so that bad arguments and methods that we do not know behave as in Paimon. */
  ReadBuilder stock;

  private final boolean strict;

  private BuilderHandler(Table table, boolean strict) {
    this.table = table;
    this.strict = strict;
    stock = table.newReadBuilder();
  }

  static ReadBuilder proxy(Table table, boolean strict) {
    Class<?>[] interfaces = {ReadBuilder.class};
    return (ReadBuilder)
        Proxy.newProxyInstance(
            BuilderHandler.class.getClassLoader(), interfaces, new BuilderHandler(table, strict));
  }

  /** The handler of one of our builders, or {@code null} for any other object. */
  static BuilderHandler behind(Object builder) {
    Object handler =
        builder != null && Proxy.isProxyClass(builder.getClass())
            ? Proxy.getInvocationHandler(builder)
            : null;
    return handler instanceof BuilderHandler ? (BuilderHandler) handler : null;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] args) {
    switch (method.getName()) {
      case "newScan":
        return newScan();
      case "newStreamScan":
        return newStreamScan();
      case "newRead":
        return new NativeTableRead(table, query.copy(), stock.readType(), strict);
      case "equals":
        BuilderHandler other = behind(args[0]);
        return other != null && strict == other.strict && Objects.equals(stock, other.stock);
      case "toString":
        return "NativeReadBuilder(" + table.name() + ")";
      default:
        Object result = Members.invoke(method, stock, args);
        if (method.getReturnType() != ReadBuilder.class) {
          return result;
        }
        stock = (ReadBuilder) result;
        query.add(method, args == null ? new Object[0] : args);
        return proxy;
    }
  }

  private TableScan newScan() {
    TableParts parts = partsOrNull();
    if (parts == null) {
      return stock.newScan();
    }
    return parts.isMetadata()
        ? new MetadataScan(parts, query.copy())
        : DataPlanning.batchScan(parts, query);
  }

  private StreamTableScan newStreamScan() {
    TableParts parts = partsOrNull();
    return parts == null || parts.isMetadata()
        ? stock.newStreamScan()
        : DataPlanning.streamScan(parts, query);
  }

  /** {@code null} if no split will be read natively; reading then gives the reason. */
  private TableParts partsOrNull() {
    try {
      PaimonRelease.host();
      return query.unknownCall == null ? new TableParts(table) : null;
    } catch (Unsupported e) {
      return null;
    }
  }
}
