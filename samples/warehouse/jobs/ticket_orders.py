"""For each support ticket, the orders that it could be about."""

from common import publish, session

spark = session("ticket-orders")

candidates = spark.sql(
    """
    SELECT t.ticket_id, o.order_id, o.placed_at
    FROM shop.tickets t
    JOIN shop.orders o ON o.customer_id = t.customer_id
    WHERE o.placed_at <= t.opened
    """
)

publish(candidates, "ticket_orders")
