"""What a chart is made from: the decisions, what each action would gain, and the hands behind each cell."""
