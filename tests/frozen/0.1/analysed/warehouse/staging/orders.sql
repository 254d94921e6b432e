CREATE TEMP TABLE refunded AS
SELECT order_id, sum(cents) AS cents FROM raw.refunds GROUP BY order_id;

CREATE TABLE staging.orders AS
SELECT o.id AS order_id, o.customer_id, o.placed_at, (o.cents - coalesce(r.cents, 0)) / 100.0 AS net
FROM raw.orders o
LEFT JOIN refunded r ON r.order_id = o.id
WHERE o.status <> 'cancelled';
