-- With INCLUDE, the files keep the partition column in its place.
UNLOAD ('SELECT id, z FROM b') TO 's3://lake/out/' IAM_ROLE default PARTITION BY (id) INCLUDE CSV;
COPY t FROM 's3://lake/out/' IAM_ROLE default CSV;

-- expect:
-- out < b
-- b:id > out:id IDENTITY
-- b:z > out:z IDENTITY
-- t < out
-- out:id > t:id IDENTITY
-- out:z > t:v IDENTITY
