-- PostgreSQL has no `SELECT TOP`.
CREATE FUNCTION f(k int) RETURNS int AS $$ BEGIN RETURN top(k); END $$ LANGUAGE plpgsql;
INSERT INTO o (m) SELECT f(x) FROM a;
INSERT INTO o (n) SELECT top(y) best FROM a;
INSERT INTO p (m) SELECT top FROM boxes;
-- expect:
-- o < a
-- a:x > o:m TRANSFORMATION
-- a:y > o:n TRANSFORMATION
-- p < boxes
-- boxes:top > p:m IDENTITY
