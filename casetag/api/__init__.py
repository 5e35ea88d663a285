"""What `import casetag` offers: taggers, documents and loading."""
