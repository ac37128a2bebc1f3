document.title = "Pawl";
