-- A procedure of the database moves no data, but it uses its arguments.
DECLARE one number; other number;
BEGIN
  SELECT x INTO one FROM a;
  SELECT z INTO other FROM b;
  dbms_output.put_line('x is ' || one);
  raise_application_error(-20001, 'z is ' || other);
END;
/
-- expect:
-- condition < A B
-- A:X > condition FILTER
-- B:Z > condition FILTER
