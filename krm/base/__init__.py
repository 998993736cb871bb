"""What every package needs and none owns: errors, places, diagnostic codes and limits."""
