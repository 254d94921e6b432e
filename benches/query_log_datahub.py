"""The peer of `query_log.py`: prints the CPU seconds that DataHub takes for a log's first rows.

Starting Python, importing DataHub and reading the rows are not counted.
"""

import csv
import itertools
import sys
import time
from datetime import datetime

from datahub.sql_parsing.sql_parsing_aggregator import ObservedQuery, SqlParsingAggregator


def main(path: str, count: int) -> None:
    with open(path, newline="") as log:
        queries = [
            ObservedQuery(
                query=row["QUERY_TEXT"],
                session_id=row["SESSION_ID"],
                timestamp=datetime.strptime(row["START_TIME"], "%Y-%m-%d %H:%M:%S.%f %z"),
                default_db=row["DATABASE_NAME"],
                default_schema=row["SCHEMA_NAME"],
            )
            for row in itertools.islice(csv.DictReader(log), count)
        ]
    aggregator = SqlParsingAggregator(platform="snowflake", generate_lineage=True, generate_queries=False)
    start = time.process_time()
    for query in queries:
        aggregator.add_observed_query(query)
    lineages = sum(1 for _ in aggregator.gen_metadata())
    seconds = time.process_time() - start
    if not lineages or aggregator.report.num_observed_queries_failed:
        raise SystemExit("DataHub did not read every query")
    print(seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
