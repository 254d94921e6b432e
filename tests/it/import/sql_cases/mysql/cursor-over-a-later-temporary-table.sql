-- The cursor reads the table that is there at OPEN. That is not followed, so it is reported.
DELIMITER //
CREATE PROCEDURE p ()
BEGIN
  DECLARE c CURSOR FOR SELECT k FROM picked;
  CREATE TEMPORARY TABLE picked AS SELECT x AS k FROM a;
  OPEN c;
END //
-- expect:
-- UNSUPPORTED
