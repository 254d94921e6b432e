-- An EXIT handler ends the procedure, so its value is not overwritten by what follows it in the text.
DELIMITER //
CREATE PROCEDURE p (OUT r int)
BEGIN
  DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT max(z) INTO r FROM b;
  SELECT max(x) INTO r FROM a;
END //
DELIMITER ;
CALL p(@back);
INSERT INTO o (m) VALUES (@back);
-- expect:
-- o < a b
-- a:x > o:m AGGREGATION
-- b:z > o:m AGGREGATION
