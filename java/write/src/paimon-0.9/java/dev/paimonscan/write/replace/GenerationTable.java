package dev.paimonscan.write.replace;

import dev.paimonscan.write.internal.DecoratedTable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.paimon.CoreOptions.StartupMode;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.DataTableScan;
import org.apache.paimon.table.source.InnerTableScan;

/** Keeps a table handle with the definition that it was loaded under. */
final class GenerationTable extends DecoratedTable {
  private static final long serialVersionUID = 1L;

  private final long schemaId;

  GenerationTable(FileStoreTable stock, long schemaId) {
    super(stock);
    this.schemaId = schemaId;
  }

  @Override
  public DataTableScan newScan() {
    if (coreOptions().startupMode() != StartupMode.LATEST_FULL) {
      return wrapped.newScan();
    }
    Class<?>[] interfaces = {DataTableScan.class};
    return (DataTableScan)
        Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, new CheckedScan());
  }

  @Override
  public TableCommitImpl newCommit(String user) {
    if (pin() != null) {
      throw Generation.replaced(wrapped);
    }
    return wrapped.newCommit(user);
  }

  @Override
  protected FileStoreTable around(FileStoreTable copy) {
    return copy.coreOptions().branch().equals(coreOptions().branch())
        ? new GenerationTable(copy, schemaId)
        : copy;
  }

  private TableSchema pin() {
    return Generation.pinAfter(PaimonLine.schemas(wrapped), schemaId);
  }

  /** Plans, and if the table was replaced by then, plans its last old snapshot instead. */
  private final class CheckedScan implements InvocationHandler {
    private final List<Method> settings = new ArrayList<>();
    private final List<Object[]> arguments = new ArrayList<>();
    private final DataTableScan scan = wrapped.newScan();

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
      if (InnerTableScan.class.isAssignableFrom(method.getReturnType())) {
        call(scan, method, args);
        settings.add(method);
        arguments.add(args);
        return proxy;
      }
      TableSchema pin;
      try {
        Object result = call(scan, method, args);
        pin = pin();
        if (pin == null) {
          return result;
        }
      } catch (RuntimeException failure) {
        pin = pin();
        if (pin == null) {
          throw failure;
        }
      }
      Snapshot last = Generation.lastBefore(pin, wrapped);
      if (last == null) {
        throw Generation.replaced(wrapped);
      }
      DataTableScan old =
          wrapped
              .copyWithoutTimeTravel(
                  Collections.singletonMap("scan.snapshot-id", Long.toString(last.id())))
              .newScan();
      for (int i = 0; i < settings.size(); i++) {
        call(old, settings.get(i), arguments.get(i));
      }
      return call(old, method, args);
    }

    private Object call(DataTableScan target, Method method, Object[] args) throws Throwable {
      try {
        return method.invoke(target, args);
      } catch (InvocationTargetException thrown) {
        throw thrown.getCause();
      }
    }
  }
}
