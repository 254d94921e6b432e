-- LIVE.t is t if only that is known, and a table of the schema live if that is known.
CREATE TABLE live.b (w int);
CREATE TEMPORARY VIEW v AS SELECT x FROM LIVE.a;
CREATE LIVE TABLE o AS SELECT x FROM LIVE.v;
CREATE VIEW p AS SELECT w FROM live.b;

-- expect:
-- o < a
-- a:x > o:x IDENTITY
-- p < live.b
-- live.b:w > p:w IDENTITY
