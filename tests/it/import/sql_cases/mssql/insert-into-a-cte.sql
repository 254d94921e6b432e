-- There is no table d.
WITH d AS (SELECT v FROM t) INSERT INTO d (v) SELECT x FROM a;

-- expect:
-- NOT_ANALYSED
