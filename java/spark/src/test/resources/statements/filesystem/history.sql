-- Each of these makes a snapshot's id name another snapshot, which a cache must not miss.
CREATE TABLE t (k INT, v STRING) TBLPROPERTIES ('primary-key'='k', 'bucket'='1')
INSERT INTO t VALUES (1, 'good')
CALL sys.create_tag('{db}.t', 'first')
CALL sys.create_branch('{db}.t', 'side', 'first')
INSERT INTO t VALUES (2, 'bad')
CACHE TABLE t
CALL sys.rollback('{db}.t', '1')
INSERT INTO t VALUES (3, 'new')
INSERT INTO t VALUES (4, 'newer')
SELECT * FROM t
UNCACHE TABLE t
[2] CALL sys.rollback_to_timestamp('{db}.t', {time t 1})
DELETE FROM t WHERE v = 'good'
INSERT INTO `t$branch_side` VALUES (5, 'branch')
CALL sys.fast_forward('{db}.t', 'side')
UPDATE t SET v = upper(v)
SELECT * FROM t

CALL sys.create_tag_from_timestamp('{db}.t', 'second', {time t 1}, '1 d')
[2] CALL sys.replace_tag('{db}.t', 'second', {snapshot t 0})
[2] CALL sys.rename_tag('{db}.t', 'second', 'third')
[2.1] CALL sys.rollback_to_as_latest('{db}.t', 'first')
SELECT * FROM t VERSION AS OF 'first'
[2] CALL sys.rename_branch('{db}.t', 'side', 'aside')
[2] CALL sys.delete_branch('{db}.t', 'aside')
[0.9] CALL sys.delete_branch('{db}.t', 'side')
CALL sys.delete_tag('{db}.t', 'first')
[2] CALL sys.expire_tags('{db}.t', '2999-01-01 00:00:00')
CALL sys.reset_consumer('{db}.t', 'reader', 3)
CALL sys.compact('{db}.t')
CALL sys.expire_snapshots('{db}.t', 1, 1)
[2] CALL sys.clear_consumers('{db}.t')
[2] CALL sys.repair_earliest_snapshot('{db}.t', 3)
[2.1] CALL sys.expire_changelogs('{db}.t', 1, 1)
[2] CALL sys.compact_manifest('{db}.t')
[2] CALL sys.trigger_tag_automatic_creation('{db}.t')
[2] CALL sys.rescale('{db}.t', 2)
[2.1] CALL sys.remove_orphan_blobs('{db}.t')
CALL sys.remove_orphan_files('{db}.t')
SELECT snapshot_id, commit_kind, total_record_count FROM `t$snapshots`
[2] CALL sys.purge_files('{db}.t')

CREATE TABLE p PARTITIONED BY (pt) AS SELECT 1 AS k, '2020-01-01' AS pt UNION SELECT 2, '2999-01-01'
CALL sys.mark_partition_done('{db}.p', 'pt=2020-01-01')
CALL sys.expire_partitions('{db}.p', '1 d', 'yyyy-MM-dd')
LOAD p
REPLACE TABLE p TBLPROPERTIES ('primary-key'='a', 'bucket'='1') AS SELECT 1 AS a, 2 AS b
INSERT INTO p VALUES (1, 3)
FAILS REPLACE TABLE p AS SELECT raise_error('planted') IS NULL AS a
