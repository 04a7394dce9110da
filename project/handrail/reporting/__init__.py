"""A verdict or a story in the form that its reader needs: text, a timeline or JUnit XML."""
