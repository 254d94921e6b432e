CREATE TABLE raw.customers (id integer, email text, country text, opted_in boolean);
CREATE TABLE raw.orders (id integer, customer_id integer, placed_at timestamp, status text, cents integer);
CREATE TABLE raw.refunds (order_id integer, cents integer);
