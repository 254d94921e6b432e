CREATE MATERIALIZED VIEW mart.top_countries AS
SELECT country, sum(lifetime_value) AS revenue, rank() OVER (ORDER BY sum(lifetime_value) DESC) AS place
FROM mart.customer_value
GROUP BY country;
