-- The array is made from the value and from its subscripts.
-- catalog: CREATE TABLE t (p int[], q int[][], r int); CREATE TABLE a (i int, x int, y int, w int);
UPDATE t SET p[i] = CASE WHEN y IS DISTINCT FROM 0 THEN x END, r = x, q[1:2][:i] = ARRAY[[w]] FROM a;

-- expect:
-- t < a
-- a:i > t:p TRANSFORMATION
-- a:x > t:p TRANSFORMATION
-- a:y > t:p CONDITIONAL
-- a:x > t:r IDENTITY
-- a:i > t:q TRANSFORMATION
-- a:w > t:q TRANSFORMATION
