-- Paimon's migration tells a Hive catalog by its class.
CREATE TABLE h1 USING parquet AS SELECT 1 AS k
CALL sys.migrate_table('hive', '{db}.h1', 'file.format=parquet')
INSERT INTO h1 VALUES (2)
CREATE TABLE h2 USING parquet AS SELECT 3 AS k
[2] CALL sys.migrate_database('hive', '{db}', 'file.format=parquet')
[0.9] CALL sys.migrate_file('hive', '{db}.h2', '{db}.h1')
CALL sys.repair('{db}.h1')
SELECT * FROM h1
CREATE TABLE t USING paimon AS SELECT * FROM h1
ALTER TABLE t RENAME TO {db}.u
CREATE OR REPLACE TABLE u USING paimon AS SELECT 4 AS k, 5 AS v
SHOW TABLES
