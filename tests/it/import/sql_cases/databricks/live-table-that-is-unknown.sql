-- Nothing tells whether the view is in a pipeline.
CREATE VIEW o AS SELECT x FROM LIVE.other;

-- expect:
-- o < live.other
-- live.other:x > o:x IDENTITY
-- AMBIGUOUS_TABLE
