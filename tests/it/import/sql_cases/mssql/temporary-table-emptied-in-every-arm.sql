-- The rows of `a` are gone whichever arm runs. They still count, so the statement is not COMPLETE.
SELECT x AS k INTO #t FROM a;
IF @quick = 1 TRUNCATE TABLE #t ELSE DELETE FROM #t;
DECLARE @most int = (SELECT max(k) FROM #t);
-- expect:
-- UNSUPPORTED
