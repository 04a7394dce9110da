"""Results for a learning platform or a CI service, and copies of the course to hand out."""
