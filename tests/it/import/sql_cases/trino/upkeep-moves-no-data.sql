-- Compacting a table's files changes no row.
ALTER TABLE a EXECUTE optimize(file_size_threshold => '128MB');
INSERT INTO o (p) SELECT x FROM a;

-- expect:
-- o < a
-- a:x > o:p IDENTITY
