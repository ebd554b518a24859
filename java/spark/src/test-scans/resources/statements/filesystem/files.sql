CREATE TABLE a (k INT, v STRING) TBLPROPERTIES ('branch-merge.enabled'='true')
INSERT INTO a VALUES (1, 'a')
CALL sys.create_tag('{db}.a', 'first')
CALL sys.create_branch('{db}.a', 'side', 'first')
INSERT INTO `a$branch_side` VALUES (2, 'b')
CALL sys.merge_branch('{db}.a', 'side')
CALL sys.copy('{db}.a', '{db}.b')
ALTER TABLE b SET TBLPROPERTIES ('file-index.bloom-filter.columns'='k')
CALL sys.rewrite_file_index('{db}.b')
INSERT OVERWRITE DIRECTORY '{folder}' USING parquet SELECT 3 AS k, 'c' AS v
[2.1] CALL sys.import_files('{db}.b', '{folder}')
SELECT * FROM b WHERE k > 1
CALL sys.compact_database('{db}', '.*\\.b')
LOSE b bucket-0 data-
CALL sys.remove_unexisting_files('{db}.b')
[2.1] CALL sys.remove_unexisting_manifests('{db}.a')

CREATE TABLE e (k INT, pt INT) PARTITIONED BY (pt) TBLPROPERTIES ('row-tracking.enabled'='true',
  'data-evolution.enabled'='true', 'deletion-vectors.enabled'='true')
INSERT INTO e SELECT id, 1 FROM range(0, 4, 1, 1)
CALL sys.create_global_index('{db}.e', 'k', 'btree')
SELECT * FROM e WHERE k = 2
CALL sys.drop_global_index('{db}.e', 'k', 'btree')
DELETE FROM e WHERE k = 1
[2.1] CALL sys.materialize_deletion_vectors('{db}.e')
[2.1] CALL sys.reassign_row_id('{db}.e')

-- Paimon tells a chain table by the class of its handle.
CREATE TABLE c (k INT, v INT, day STRING) PARTITIONED BY (day) TBLPROPERTIES ('chain-table.enabled'='true',
  'primary-key'='day,k', 'sequence.field'='v', 'bucket-key'='k', 'bucket'='1',
  'partition.timestamp-pattern'='$day', 'partition.timestamp-formatter'='yyyyMMdd')
CALL sys.create_branch('{db}.c', 'snapshot')
CALL sys.create_branch('{db}.c', 'delta')
ALTER TABLE c SET TBLPROPERTIES ('scan.fallback-snapshot-branch'='snapshot', 'scan.fallback-delta-branch'='delta')
ALTER TABLE `c$branch_snapshot` SET TBLPROPERTIES ('scan.fallback-snapshot-branch'='snapshot',
  'scan.fallback-delta-branch'='delta')
ALTER TABLE `c$branch_delta` SET TBLPROPERTIES ('scan.fallback-snapshot-branch'='snapshot',
  'scan.fallback-delta-branch'='delta')
INSERT INTO `c$branch_snapshot` VALUES (1, 1, '20200101'), (2, 1, '20200101')
INSERT INTO `c$branch_delta` VALUES (1, 2, '20200102')
SELECT * FROM c WHERE day = '20200102'
CALL sys.compact_chain_table('{db}.c', 'day="20200102"')

CREATE TABLE w (k INT)
WATERMARK w 10
WATERMARK w 20
INSERT INTO w VALUES (1)
CALL sys.rollback_to_watermark('{db}.w', 10)
