"""Running the chapters and rendering the book. Notebooks use page.Page."""
