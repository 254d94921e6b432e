-- A refused row goes to the columns of the same names, as far as the log has them.
CREATE TABLE refused (ora_err_mesg$ varchar2(2000), v varchar2(4000));
INSERT INTO t SELECT id, x + 1 FROM a WHERE y > 0 LOG ERRORS INTO refused ('nightly') REJECT LIMIT UNLIMITED;
INSERT INTO b (z) SELECT x FROM a LOG ERRORS;

-- expect:
-- T < A
-- A:ID > T:ID IDENTITY
-- A:X > T:V TRANSFORMATION
-- A:Y > T FILTER
-- REFUSED < A
-- A:X > REFUSED:V TRANSFORMATION
-- A:Y > REFUSED FILTER
-- B < A
-- A:X > B:Z IDENTITY
-- ERR$_B < A
-- A:X > ERR$_B:Z IDENTITY
