-- Within its query, the view's name is a recursive CTE.
CREATE OR REPLACE RECURSIVE VIEW s.o (n) AS SELECT x FROM a UNION ALL SELECT z FROM b JOIN o ON b.id = o.n;

-- expect:
-- s.o < a b
-- a:x > s.o:n IDENTITY
-- b:z > s.o:n IDENTITY
-- b:id > s.o JOIN
-- a:x > s.o JOIN
-- b:z > s.o JOIN
