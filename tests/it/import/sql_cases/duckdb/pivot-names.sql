-- These are the names that DuckDB 2.0 gives.
CREATE TABLE o AS SELECT id_1, "7", "-3", "NULL" FROM a PIVOT (sum(x) FOR y IN ('id', 007, -3, NULL));
CREATE TABLE p AS SELECT "1_2_sum(x)", "1_2_count_star()" FROM a PIVOT (sum(x), count(*) FOR (id, y) IN ((1, 2)));

-- expect:
-- o < a
-- a:id > o GROUP_BY
-- a:x > o:id_1 AGGREGATION
-- a:y > o:id_1 CONDITIONAL
-- a:x > o:7 AGGREGATION
-- a:y > o:7 CONDITIONAL
-- a:x > o:-3 AGGREGATION
-- a:y > o:-3 CONDITIONAL
-- a:x > o:null AGGREGATION
-- a:y > o:null CONDITIONAL
-- p < a
-- a:x > p:1_2_sum(x) AGGREGATION
-- a:id > p:1_2_sum(x) CONDITIONAL
-- a:y > p:1_2_sum(x) CONDITIONAL
-- a:id > p:1_2_count_star() CONDITIONAL
-- a:y > p:1_2_count_star() CONDITIONAL
