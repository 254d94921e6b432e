-- The log may also get the columns that are not assigned.
BEGIN
  UPDATE t SET v = id LOG ERRORS INTO refused REJECT LIMIT 10;
END;

-- expect:
-- T < T
-- T:ID > T:V IDENTITY
-- REFUSED < T
-- T:ID > REFUSED:V IDENTITY
-- UNSUPPORTED
