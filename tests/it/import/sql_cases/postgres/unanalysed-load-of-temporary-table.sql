-- What reads a temporary table lacks the sources of a statement that made or filled it, and does not parse.
CREATE TEMP TABLE made AS SELECT x FROM a no such clause;
INSERT INTO o (p) SELECT x FROM made;
CREATE TEMP TABLE filled (x INT);
INSERT INTO filled SELECT x FROM a no such clause;
INSERT INTO o (q) SELECT x FROM filled;

-- expect:
-- NOT_ANALYSED
-- UNSUPPORTED
