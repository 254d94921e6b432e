-- No way leads to the end of the procedure, so the first value never leaves it.
CREATE PROCEDURE p (n number, r IN OUT number) IS
BEGIN
  SELECT x INTO r FROM a;
  IF n = 1 THEN SELECT z INTO r FROM b; RETURN; ELSE r := 0; RETURN; END IF;
END;
/
DECLARE back number;
BEGIN
  SELECT v INTO back FROM t;
  p(1, back);
  INSERT INTO o (m) VALUES (back);
END;
/
-- expect:
-- O < B
-- B:Z > O:M IDENTITY
