-- A table that is made again by a statement that does not parse no longer has the columns that it had.
CREATE TABLE old (p INT);
CREATE OR REPLACE TABLE old AS SELECT x FROM a no such clause;
CREATE TABLE o AS SELECT * FROM old;

-- expect:
-- O < OLD
-- NOT_ANALYSED
-- UNKNOWN_COLUMNS
