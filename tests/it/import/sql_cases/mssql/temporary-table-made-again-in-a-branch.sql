-- Within the branch the rows of `a` are gone. They still count there, so the statement is not COMPLETE.
SELECT x AS k INTO #t FROM a;
IF @again = 1
BEGIN
  DROP TABLE #t;
  SELECT z AS k INTO #t FROM b;
  DECLARE @most int = (SELECT max(k) FROM #t);
END
-- expect:
-- UNSUPPORTED
