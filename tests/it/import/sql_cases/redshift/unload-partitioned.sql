-- The partition column is in the names of folders, so COPY does not count it.
UNLOAD ('SELECT id, x, y FROM a') TO 's3://lake/out/' IAM_ROLE default PARQUET PARTITION BY (id);
-- next file
COPY t FROM 's3://lake/out/' IAM_ROLE default FORMAT AS PARQUET;

-- expect:
-- out < a
-- a:id > out:id IDENTITY
-- a:x > out:x IDENTITY
-- a:y > out:y IDENTITY
-- t < out
-- out:x > t:id IDENTITY
-- out:y > t:v IDENTITY
