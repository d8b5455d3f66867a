"""An image's way to a label. Each file is one step, and uses only those before it.

    images      gather arrays, files and folders, and read each file
    features    describe each image by rows of numbers
    training    keep the rows of labelled images as a database
    decisions   give each row a class, and let an image's rows vote
    scores      count the right answers

``classifier`` joins them into train, classify and evaluate.
"""
