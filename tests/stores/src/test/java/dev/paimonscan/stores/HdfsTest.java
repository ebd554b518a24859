package dev.paimonscan.stores;

import static dev.paimonscan.stores.Written.map;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.paimonscan.ScanException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.source.DataSplit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables that Paimon Java wrote to a cluster in this JVM, in blocks so small that files span
 * several.
 */
class HdfsTest {
  private static MiniDFSCluster cluster;
  private static String root;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Configuration configuration = new Configuration();
    configuration.set("dfs.namenode.fs-limits.min-block-size", "0");
    cluster = new MiniDFSCluster.Builder(configuration, folder.toFile()).build();
    root = "hdfs://127.0.0.1:" + cluster.getNameNodePort();
  }

  @AfterAll
  static void stop() {
    cluster.shutdown();
  }

  @Test
  void rowsAndMetadataEqualJavasNativelyAndThroughHadoop() throws Exception {
    Catalog catalog = catalog(root + "/plain");
    Written written = new Written(catalog);
    written.assertReadByTheLibrarysClient(map());
    Written.assertMetadataReadsTheSame(catalog, map());
    assertEquals(
        written.rows, written.readNatively(map("hadoop.security.authentication", "kerberos")));

    DataSplit split = (DataSplit) written.splits.get(0);
    String file = split.bucketPath() + "/" + split.dataFiles().get(0).fileName();
    written.table.fileIO().delete(new org.apache.paimon.fs.Path(file), false);
    assertThrows(ScanException.NotFound.class, () -> written.readNatively(map()));
  }

  @Test
  void aMountTableIsFollowed() throws Exception {
    cluster.getFileSystem().mkdirs(new org.apache.hadoop.fs.Path("/mounted"));
    Catalog catalog =
        catalog(
            "viewfs://view/data/w",
            "hadoop.fs.viewfs.mounttable.view.link./data",
            root + "/mounted",
            "hadoop.fs.viewfs.mounttable.view.linkFallback",
            root + "/");
    new Written(catalog).assertReadByTheLibrarysClient(map());
  }

  private static Catalog catalog(String warehouse, String... more) {
    Options options = new Options(map(more));
    options.set("warehouse", warehouse);
    options.set("hadoop.dfs.blocksize", "65536");
    options.set("hadoop.dfs.replication", "1");
    return CatalogFactory.createCatalog(CatalogContext.create(options));
  }
}
