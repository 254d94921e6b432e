-- Of a record, a cursor gets only the field that its query names.
DECLARE
  r b%ROWTYPE;
  CURSOR c IS SELECT x FROM a WHERE y = r.z;
BEGIN
  SELECT * INTO r FROM b;
  FOR found IN c LOOP
    INSERT INTO o (m) VALUES (found.x);
  END LOOP;
  SELECT * INTO r FROM t;
END;
/
-- expect:
-- O < A B
-- A:X > O:M IDENTITY
-- A:Y > O FILTER
-- B:Z > O FILTER
