"""Start LocATe Studio from a checkout: `python main.py [PATH ...]`."""

from app.launch import main

if __name__ == "__main__":
    main()
