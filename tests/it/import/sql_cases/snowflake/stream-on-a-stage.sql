-- The stream lists the files, and reads none of their fields.
CREATE STAGE s URL = 's3://lake/docs/' DIRECTORY = (ENABLE = TRUE);
CREATE STREAM arrivals ON STAGE s;
-- next file
CREATE TABLE o AS SELECT relative_path, x FROM arrivals JOIN a ON arrivals.size = a.id WHERE METADATA$ACTION = 'INSERT';

-- expect:
-- O < docs A
-- A:X > O:X IDENTITY
-- A:ID > O JOIN
