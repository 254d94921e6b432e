-- DuckDB 2.0 reads the columns back as x, id, y.
COPY a TO 'out' (FORMAT parquet, PARTITION_BY (y, id));
INSERT INTO o (p, q, r) SELECT * FROM read_parquet('out/**/*.parquet');

-- expect:
-- out < a
-- a:id > out:id IDENTITY
-- a:x > out:x IDENTITY
-- a:y > out:y IDENTITY
-- o < out
-- out:x > o:p IDENTITY
-- out:id > o:q IDENTITY
-- out:y > o:r IDENTITY
