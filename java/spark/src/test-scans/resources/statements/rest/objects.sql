CREATE TABLE t TBLPROPERTIES ('primary-key'='k', 'bucket'='1') AS SELECT 1 AS k, 2 AS v
INSERT INTO t VALUES (2, 3)
CALL sys.rollback('{db}.t', '1')
INSERT INTO t VALUES (3, 4)
CREATE VIEW v AS SELECT k FROM t
CALL sys.alter_view_dialect('{db}.v', 'add', 'flink', 'SELECT v FROM t')
SELECT * FROM v
CALL sys.create_function('{db}.twice', '[{"id": 0, "name": "x", "type": "INT"}]',
  '[{"id": 0, "name": "y", "type": "BIGINT"}]')
CALL sys.alter_function('{db}.twice', '{"action": "addDefinition", "name": "spark",
  "definition": {"type": "lambda", "definition": "(Integer x) -> { return 2L * x; }", "language": "JAVA"}}')
CALL sys.drop_function('{db}.twice')
[2.1] FAILS CALL sys.grant_permission('TABLE', 'SELECT', 'reader', '{db}', 't')
[2.1] FAILS CALL sys.list_permissions('TABLE', '{db}', 't')
[2.1] FAILS CALL sys.revoke_permission('TABLE', 'SELECT', 'reader', '{db}', 't')
[2.1] FAILS CALL sys.create_policy('{db}', 't', 'ROW_FILTER', 'reader', '{}')
[2.1] CALL sys.list_policies('{db}', 't')
[2.1] FAILS CALL sys.drop_policy('{db}', 't', 'ROW_FILTER', 'reader')
