-- `count(b.*)` leaves out the rows that have a NULL in any column, and `count(*)` does not.
CREATE TABLE o AS SELECT count(b.*) AS whole, count(*) AS n FROM b;

-- expect:
-- O < B
-- B:ID > O:WHOLE AGGREGATION
-- B:Z > O:WHOLE AGGREGATION
