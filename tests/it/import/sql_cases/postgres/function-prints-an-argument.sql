-- What a function prints has no part in its value, but is used.
CREATE FUNCTION f(kept int, printed int) RETURNS int AS $$
BEGIN RAISE NOTICE '% %', kept, printed; RETURN kept + 1; END $$ LANGUAGE plpgsql;
INSERT INTO o (m) SELECT f(x, y) FROM a;
-- expect:
-- o < a
-- a:x > o:m TRANSFORMATION
-- condition < a
-- a:y > condition FILTER
