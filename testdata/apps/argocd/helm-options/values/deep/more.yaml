from: deep
