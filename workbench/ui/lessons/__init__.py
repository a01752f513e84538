"""The Lessons page, and the bar that plays a lesson in the Live view."""
